import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.jar.JarFile;

/** What the benchmark's programs share. */
final class Workload {
    private Workload() {}

    /** Scales a size by the percentage in the first argument, if there is one. */
    static long scaled(String[] args, long fullSize) {
        return args.length == 0 ? fullSize : Math.max(1, fullSize * Long.parseLong(args[0]) / 100);
    }

    /** JDK 17's src.zip, which the build names in the manifest. */
    static Path jdkSources() throws IOException {
        try (JarFile jar = new JarFile(System.getProperty("java.class.path"))) {
            return Path.of(jar.getManifest().getMainAttributes().getValue("Jdk-Sources"));
        }
    }

    static String resource(String name) throws IOException {
        try (InputStream in = Workload.class.getResourceAsStream(name)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}
