using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Kernwerk;

/// <summary>Pins the arrays that the structs of one call point to, until it is disposed.</summary>
internal sealed unsafe class Pins : IDisposable
{
    private readonly List<GCHandle> handles = [];

    internal T* Hold<T>(T[]? array)
        where T : unmanaged => (T*)HoldAny(array);

    /// <summary>For an array of any type of number.</summary>
    internal void* HoldAny(Array? array)
    {
        if (array is null)
        {
            return null;
        }
        GCHandle handle = GCHandle.Alloc(array, GCHandleType.Pinned);
        handles.Add(handle);
        return (void*)handle.AddrOfPinnedObject();
    }

    public void Dispose() => handles.ForEach(handle => handle.Free());
}
