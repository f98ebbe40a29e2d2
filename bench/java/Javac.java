import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;
import javax.tools.DiagnosticCollector;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** The running JDK's javac compiles the sources of JDK 17's java.xml module, into memory. */
public final class Javac extends ForwardingJavaFileManager<StandardJavaFileManager> {
    private static final String MODULE = "java.xml";

    private final CRC32 checksum = new CRC32();
    private int classes;

    private Javac(StandardJavaFileManager files) {
        super(files);
    }

    @Override
    public JavaFileObject getJavaFileForOutput(
        Location location, String name, JavaFileObject.Kind kind, FileObject source) {
        classes++;
        return new SimpleJavaFileObject(Path.of(name).toUri(), kind) {
            @Override
            public OutputStream openOutputStream() {
                return new CheckedOutputStream(OutputStream.nullOutputStream(), checksum);
            }
        };
    }

    /** Hides module-info.java, so that the sources do not clash with the running JDK's module. */
    @Override
    public JavaFileObject getJavaFileForInput(
        Location location, String name, JavaFileObject.Kind kind) throws IOException {
        return location == StandardLocation.SOURCE_PATH
            ? null
            : super.getJavaFileForInput(location, name, kind);
    }

    private static List<Path> sourcesUnder(Path root) throws IOException {
        try (Stream<Path> files = Files.walk(root)) {
            return files.filter(file -> file.toString().matches("[^-]*\\.java")).sorted().toList();
        }
    }

    public static void main(String[] args) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        try (FileSystem archive = FileSystems.newFileSystem(Workload.jdkSources());
             StandardJavaFileManager files = compiler.getStandardFileManager(null, null, null)) {
            Path root = archive.getPath("/", MODULE);
            List<Path> all = sourcesUnder(root);
            List<Path> chosen = all.stream().limit(Workload.scaled(args, all.size())).toList();
            files.setLocationFromPaths(StandardLocation.SOURCE_PATH, List.of(root));
            files.setLocationFromPaths(StandardLocation.CLASS_PATH, List.of());

            Javac output = new Javac(files);
            DiagnosticCollector<JavaFileObject> messages = new DiagnosticCollector<>();
            List<String> options =
                List.of("-proc:none", "-implicit:none", "-nowarn", "--limit-modules", "java.base");
            Iterable<? extends JavaFileObject> units = files.getJavaFileObjectsFromPaths(chosen);
            if (!compiler.getTask(null, output, messages, options, null, units).call()) {
                throw new IllegalStateException(messages.getDiagnostics().toString());
            }
            System.out.printf(
                "%d classes, checksum %x%n", output.classes, output.checksum.getValue());
        }
    }
}
