using System;

namespace Kernwerk;

/// <summary>The range of each feature, and what it is stretched over, as in LIBSVM's svm-scale. It never changes.</summary>
public sealed unsafe class SvmScaling : IDisposable
{
    private readonly SvmScalingHandle handle;

    private SvmScaling(SvmScalingHandle handle) => this.handle = handle;

    /// <summary>Finds the scaling that stretches each feature between the limits, and the labels too unless theirs are equal.</summary>
    public static SvmScaling Fit(
        SvmRows rows,
        double lower = -1,
        double upper = 1,
        double labelLower = 0,
        double labelUpper = 0
    )
    {
        using var pins = new Pins();
        kw_svm_rows nativeRows = Argument.NotNull(rows, nameof(rows)).ToNative(pins);
        Native.Check(Native.kw_svm_scaling_fit(&nativeRows, lower, upper, labelLower, labelUpper, out var handle));
        return new SvmScaling(handle);
    }

    /// <summary>Reads a range file of svm-scale.</summary>
    public static SvmScaling Load(string path)
    {
        using var pins = new Pins();
        Native.Check(Native.kw_svm_scaling_load(pins.Hold(CString.Encode(path, nameof(path))), out var handle));
        return new SvmScaling(handle);
    }

    /// <summary>A scaled copy. A feature that had one value, or none, in the fitted rows is dropped.</summary>
    public SvmRows Apply(SvmRows rows)
    {
        using var pins = new Pins();
        kw_svm_rows nativeRows = Argument.NotNull(rows, nameof(rows)).ToNative(pins);
        Native.Check(Native.kw_svm_scaling_apply(handle, &nativeRows, out var data));
        return SvmRows.Take(data);
    }

    /// <summary>Writes a range file, whole or not at all.</summary>
    public void Save(string path)
    {
        using var pins = new Pins();
        Native.Check(Native.kw_svm_scaling_save(handle, pins.Hold(CString.Encode(path, nameof(path)))));
    }

    /// <summary>Frees the scaling.</summary>
    public void Dispose() => handle.Dispose();
}
