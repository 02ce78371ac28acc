using System;
using System.Collections.Generic;

namespace Kernwerk;

/// <summary>Rows with named columns, from CSV or its kin, ARFF or .npy. It never changes, and threads may share it.</summary>
public sealed unsafe class Table : IDisposable
{
    internal readonly TableHandle Handle;

    private Table(TableHandle handle)
    {
        Handle = handle;
        nuint count;
        Native.Check(Native.kw_table_size(handle, &count));
        Count = checked((int)count);
        Names = CString.TakeList((text, length) => Native.Check(Native.kw_table_names(handle, text, length)));
        Notes = CString.TakeList((text, length) => Native.Check(Native.kw_table_notes(handle, text, length)));
    }

    /// <summary>The number of rows below the header.</summary>
    public int Count { get; }

    /// <summary>The name of each column.</summary>
    public IReadOnlyList<string> Names { get; }

    /// <summary>What was guessed, for the user to check.</summary>
    public IReadOnlyList<string> Notes { get; }

    /// <summary>Reads a file, which may be packed with gzip.</summary>
    public static Table Read(string path, TableOptions? options = null, RunOptions? run = null)
    {
        using var pins = new Pins();
        kw_table_options nativeOptions = (options ?? new()).ToNative(pins);
        byte* pathPointer = pins.Hold(CString.Encode(path, nameof(path)));
        using var call = new NativeRun(run);

        call.Finish(Native.kw_table_read(pathPointer, &nativeOptions, call.Pointer, out var handle));
        return new Table(handle);
    }

    /// <summary>Reads the bytes of such a file.</summary>
    public static Table FromBytes(byte[] bytes, TableOptions? options = null, RunOptions? run = null)
    {
        using var pins = new Pins();
        kw_table_options nativeOptions = (options ?? new()).ToNative(pins);
        byte* text = pins.Hold(Argument.NotNull(bytes, nameof(bytes)));
        using var call = new NativeRun(run);

        call.Finish(
            Native.kw_table_from_memory(text, (nuint)bytes.Length, &nativeOptions, call.Pointer, out var handle)
        );
        return new Table(handle);
    }

    /// <summary>Frees the table. What was made from it goes on working.</summary>
    public void Dispose() => Handle.Dispose();

    internal static TableHandle HandleOf(Table table) => Argument.NotNull(table, nameof(table)).Handle;
}
