import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.jar.JarFile;
import java.util.stream.Stream;

/**
 * Loads and links every class of java.base, of javac, of the given jar and of all that its
 * Class-Path leads to. Prints each class that fails, then how many the verifier accepted.
 */
public final class LinkAll extends URLClassLoader {
    private static final int PUBLIC_CLASS = 0x21;
    private static final int PUBLIC_INTERFACE = 0x601;

    private final Set<Path> visited = new HashSet<>();
    private int linked;

    private LinkAll(Path jar) throws IOException {
        super(new URL[] {jar.toUri().toURL()}, getSystemClassLoader());
    }

    /** Empty types stand in for optional libraries, so that their users are verified too. */
    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        String internalName = name.replace('.', '/');
        if (findResource(internalName + ".class") != null) {
            return super.findClass(name);
        }
        boolean isThrown = name.endsWith("Exception");
        boolean isClass = isThrown || name.endsWith("HttpServlet");
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeInt(0xcafebabe);
            out.writeInt(52); // the version
            out.writeShort(5); // constants: a name and its class, twice
            String[] names = {internalName, isThrown ? "java/lang/Exception" : "java/lang/Object"};
            for (int i = 0; i < names.length; i++) {
                out.writeByte(1);
                out.writeUTF(names[i]);
                out.writeByte(7);
                out.writeShort(2 * i + 1);
            }
            out.writeShort(isClass ? PUBLIC_CLASS : PUBLIC_INTERFACE);
            out.writeShort(2);
            out.writeShort(4);
            out.writeLong(0); // no interfaces, fields, methods or attributes
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
        return defineClass(name, bytes.toByteArray(), 0, bytes.size());
    }

    private void link(String name) {
        try {
            // Reflection links a class without initialising it.
            Class.forName(name, false, this).getDeclaredConstructors();
            linked++;
        } catch (ClassNotFoundException | LinkageError e) {
            System.out.println("rejected " + name + ": " + e);
        }
    }

    /** Files with a hyphen have no code, or are a multi-release jar's and load by another name. */
    private void linkUnder(Path root) throws IOException {
        try (Stream<Path> files = Files.walk(root)) {
            files.map(file -> root.relativize(file).toString())
                .filter(file -> file.endsWith(".class") && !file.contains("-"))
                .map(file -> file.substring(0, file.lastIndexOf('.')).replace('/', '.'))
                .sorted()
                .forEach(this::link);
        }
    }

    private void linkJar(Path path) throws IOException {
        if (!Files.isRegularFile(path) || !visited.add(path.toRealPath())) {
            return;
        }
        try (FileSystem contents = FileSystems.newFileSystem(path);
             JarFile jar = new JarFile(path.toFile())) {
            linkUnder(contents.getPath("/"));
            String libraries = jar.getManifest().getMainAttributes().getValue("Class-Path");
            for (String library : libraries == null ? new String[0] : libraries.split(" ")) {
                linkJar(path.resolveSibling(library));
            }
        }
    }

    public static void main(String[] args) throws IOException {
        FileSystem modules = FileSystems.getFileSystem(URI.create("jrt:/"));
        try (LinkAll all = new LinkAll(Path.of(args[0]))) {
            all.linkUnder(modules.getPath("/modules/java.base"));
            all.linkUnder(modules.getPath("/modules/jdk.compiler"));
            all.linkJar(Path.of(args[0]));
            System.out.println("linked " + all.linked);
        }
    }
}
