using System;
using System.Text;

namespace Kernwerk;

/// <summary>Converts between strings and NUL-terminated UTF-8.</summary>
internal static unsafe class CString
{
    internal static string Decode(byte* text)
    {
        int length = 0;
        while (text[length] != 0)
        {
            length++;
        }
        return Encoding.UTF8.GetString(text, length);
    }

    internal delegate void ListGetter(byte** text, nuint* length);

    /// <summary>Decodes texts that each end with a NUL.</summary>
    internal static string[] DecodeList(byte* texts, nuint length) =>
        length == 0 ? [] : Encoding.UTF8.GetString(texts, checked((int)length) - 1).Split('\0');

    /// <summary>Decodes and frees the list that <paramref name="get"/> gives.</summary>
    internal static string[] TakeList(ListGetter get)
    {
        byte* texts = null;
        nuint length;
        try
        {
            get(&texts, &length);
            return DecodeList(texts, length);
        }
        finally
        {
            Native.kw_free(texts);
        }
    }

    /// <summary>A NUL inside the text would cut it short, so it is refused.</summary>
    internal static byte[] Encode(string text, string name)
    {
        if (Argument.NotNull(text, name).IndexOf('\0') >= 0)
        {
            throw new ArgumentException("The text holds a NUL character.", name);
        }
        return Encoding.UTF8.GetBytes(text + '\0');
    }

    internal static byte[]? EncodeOptional(string? text, string name) => text is null ? null : Encode(text, name);
}
