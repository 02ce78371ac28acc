package io.kernwerk;

import java.nio.charset.StandardCharsets;
import java.util.List;

/** Lists of texts as the native library gives them: in UTF-8, with a NUL after each. */
final class NativeTexts {
    private NativeTexts() {}

    static List<String> split(byte[] texts) {
        List<String> parts = List.of(new String(texts, StandardCharsets.UTF_8).split("\0", -1));
        return parts.subList(0, parts.size() - 1);
    }
}
