using System;
using System.IO;

namespace Kernwerk.Tests;

internal static class BlockManifestTests
{
    [Test]
    public static void SignsComparesAndUpdates()
    {
        byte[] wanted = "BBBBAAAAXXXXAAAACCYYYYZ"u8.ToArray();
        string file = Harness.ScratchPath("blocks");
        File.WriteAllText(file, "AAAABBBBAAAACC");
        using var old = BlockManifest.OfPath(file, 4);
        using var signed = BlockManifest.OfBytes(wanted, 4);
        using var next = BlockManifest.Load(signed.Save());
        var signature = next.Files[0];
        Assert.Equal((uint)('A' ^ 'A' << 1 ^ 'A' << 2 ^ 'A' << 3), signature.Block(1).Weak);
        Assert.SequenceEqual([1L, 0, -1, 0, -1, -1], old.Files[0].Diff(signature));
        Assert.SequenceEqual([4L, 0, -1, 0, -1, -1], signature.SearchFile(file));

        Assert.Throws<FormatException>(() => next.Update(file, (_, _, _) => throw new FormatException()));
        var lost = new IOException("no route");
        Assert.Equal<Exception?>(lost, Assert.Throws<KernwerkException>(() => next.Update(file, (_, _, _) => throw lost)).InnerException);
        Assert.Equal(11L, next.Update(file, (_, offset, room) => new MemoryStream(wanted) { Position = offset }.Read(room)));
        Assert.SequenceEqual(wanted, File.ReadAllBytes(file));
    }
}
