package io.kernwerk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BlockManifestTest {
    private static final RunOptions RUN = RunOptions.defaults();

    @Test
    void signsComparesAndUpdates(@TempDir Path folder) throws Exception {
        byte[] wanted = "BBBBAAAAXXXXAAAACCYYYYZ".getBytes(UTF_8);
        Path file = Files.writeString(folder.resolve("file"), "AAAABBBBAAAACC");
        try (BlockManifest old = BlockManifest.of(folder, 4, "f.*", RUN);
                BlockManifest signed = BlockManifest.of(wanted, 4, RUN);
                BlockManifest next = BlockManifest.load(signed.save())) {
            BlockManifest.Signature signature = next.files().get(0);
            assertEquals("file", old.files().get(0).path());
            assertArrayEquals(MessageDigest.getInstance("SHA-512").digest("AAAA".getBytes(UTF_8)), signature.hash(1));
            assertEquals('A' ^ 'A' << 1 ^ 'A' << 2 ^ 'A' << 3, signature.weak(1));
            assertArrayEquals(new long[] {1, 0, -1, 0, -1, -1}, old.files().get(0).diff(signature));
            assertArrayEquals(new long[] {4, 0, -1, 0, -1, -1}, signature.search(file, RUN));

            assertThrows(ArithmeticException.class, () -> next.update(file, (path, offset, room) -> 1 / (room.length - room.length), 2, RUN));
            BlockManifest.Source source = (path, offset, room) -> {
                System.arraycopy(wanted, (int) offset, room, 0, room.length);
                return room.length;
            };
            assertEquals(11, next.update(file, source, 2, RUN));
            assertArrayEquals(wanted, Files.readAllBytes(file));
        }
    }
}
