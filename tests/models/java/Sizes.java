import java.lang.classfile.ClassFile;
import java.lang.classfile.attribute.CodeAttribute;
import java.lang.constant.ClassDesc;
import java.net.URI;
import java.nio.file.*;
import java.util.*;

/** Prints the bytes of bytecode of each method that our library may imitate. sizes.py puts in the JDK's folder. */
class Main {
    static final String CLASSES = "/modules/java.base/java/(util/(stream/|concurrent/CopyOn)?[^/]*"
        + "|lang/(Integer|Long|Double|Boolean|String|Iterable|StringBuilder|AbstractStringBuilder))\\.class";

    public static void main(String[] args) throws Exception {
        var image = FileSystems.newFileSystem(URI.create("jrt:/"), Map.of("java.home", "JDK_HOME"));
        var wanted = java.util.regex.Pattern.compile(CLASSES).asMatchPredicate();
        for (Path path : Files.walk(image.getPath("/modules/java.base/java")).toList()) {
            if (!wanted.test(path.toString())) continue;
            String owner = path.getFileName().toString().replace(".class", "");
            for (var method : ClassFile.of().parse(Files.readAllBytes(path)).methods()) {
                if (!(method.code().orElse(null) instanceof CodeAttribute code)) continue;
                var parameters = new StringJoiner(",", "(", ")");
                for (ClassDesc type : method.methodTypeSymbol().parameterList()) parameters.add(type.displayName());
                // A bridge can differ from its method in the result alone, so it is marked.
                String bridge = (method.flags().flagsMask() & ClassFile.ACC_BRIDGE) != 0 ? " bridge" : "";
                System.out.println(owner + "." + method.methodName() + parameters + bridge + "\t" + code.codeLength());
            }
        }
    }
}
