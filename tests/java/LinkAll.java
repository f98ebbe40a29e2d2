import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarFile;
import java.util.stream.Stream;

/**
 * Loads and links every class of java.base, of javac and of the jars on the Class-Path of the given
 * jar. Prints each class that the verifier rejects, then how many it accepted.
 */
public final class LinkAll {
    private static int linked;

    private static void link(String name) {
        try {
            // Reflection links a class without initialising it.
            Class.forName(name, false, LinkAll.class.getClassLoader()).getDeclaredConstructors();
            linked++;
        } catch (VerifyError | ClassFormatError e) {
            System.out.println("rejected " + name + ": " + e);
        } catch (ClassNotFoundException | LinkageError e) {
            System.out.println("needs an optional library: " + name);
        }
    }

    private static void linkUnder(Path root) throws IOException {
        try (Stream<Path> files = Files.walk(root)) {
            files.map(file -> root.relativize(file).toString())
                .filter(file -> file.endsWith(".class") && !file.contains("-"))
                .map(file -> file.substring(0, file.lastIndexOf('.')).replace('/', '.'))
                .sorted()
                .forEach(LinkAll::link);
        }
    }

    public static void main(String[] args) throws IOException {
        FileSystem modules = FileSystems.getFileSystem(URI.create("jrt:/"));
        linkUnder(modules.getPath("/modules/java.base"));
        linkUnder(modules.getPath("/modules/jdk.compiler"));
        try (JarFile jar = new JarFile(args[0])) {
            String libraries = jar.getManifest().getMainAttributes().getValue("Class-Path");
            for (String library : libraries.split(" ")) {
                try (FileSystem contents = FileSystems.newFileSystem(Path.of(library))) {
                    linkUnder(contents.getPath("/"));
                }
            }
        }
        System.out.println("linked " + linked);
    }
}
