using System.Linq;

namespace Kernwerk.Tests;

internal static class DevicesTests
{
    [Test]
    private static void ThereIsAGpuOrAReason()
    {
        Assert.Equal(Devices.Gpus.Count == 0, Devices.WhyNoGpu != "");
        Assert.True(Devices.Gpus.All(gpu => gpu.Name != "" && gpu.MemoryBytes > 0));
    }
}
