package escapement;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/** The little of a class file that reflection does not give: its source file, and where its members' flags lie. */
final class ClassFile {
    private static final int PUBLIC = 1, ACCESS = 7;

    final byte[] bytes;
    String source = "";
    private final ByteBuffer in;
    private final String[] texts;
    private final Map<String, Integer> flagsAt = new HashMap<>(); // by name and descriptor

    ClassFile(byte[] bytes) throws IOException {
        this.bytes = bytes;
        in = ByteBuffer.wrap(bytes).position(8);
        texts = new String[in.getChar()];
        for (int i = 1; i < texts.length; i++) {
            int tag = in.get();
            if (tag == 1)
                texts[i] = new DataInputStream(new ByteArrayInputStream(bytes, in.position(), bytes.length)).readUTF();
            if (tag == 5 || tag == 6) i++; // a long or a double takes two places
            skip(switch (tag) {
                case 1 -> in.getChar();
                case 7, 8, 16, 19, 20 -> 2;
                case 15 -> 3;
                case 5, 6 -> 8;
                default -> 4;
            });
        }
        skip(6);
        skip(2 * in.getChar());
        readMembers();
        readMembers();
        readAttributes();
    }

    /** JMH sets a private parameter by reflection. Plain code, which both VMs can run, needs it to be public. */
    void makePublic(String name, String descriptor) {
        int at = flagsAt.get(name + descriptor);
        in.putChar(at, (char) (in.getChar(at) & ~ACCESS | PUBLIC));
    }

    private void skip(int count) {
        in.position(in.position() + count);
    }

    private void readMembers() {
        for (int left = in.getChar(); left > 0; left--) {
            int at = in.position();
            skip(2);
            flagsAt.put(texts[in.getChar()] + texts[in.getChar()], at);
            readAttributes();
        }
    }

    private void readAttributes() {
        for (int left = in.getChar(); left > 0; left--) {
            String name = texts[in.getChar()];
            int length = in.getInt();
            if (name.equals("SourceFile")) source = texts[in.getChar(in.position())];
            skip(length);
        }
    }
}
