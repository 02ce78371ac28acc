using System;
using System.Runtime.InteropServices;

namespace Kernwerk;

/// <summary>
/// Owns a C handle. A subclass overrides ReleaseHandle and stands in the imports' signatures, so that the runtime
/// keeps the handle alive during each call and throws ObjectDisposedException after Dispose.
/// </summary>
internal abstract class KernwerkHandle() : SafeHandle(IntPtr.Zero, ownsHandle: true)
{
    public override bool IsInvalid => handle == IntPtr.Zero;
}
