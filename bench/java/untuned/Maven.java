import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Random;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.codehaus.plexus.classworlds.launcher.Launcher;

/**
 * Maven packages a project of many modules, offline, with Debian's repository and plugins. It
 * builds the models, resolves dependencies, filters resources and writes jars. There is no Java to
 * compile, since javac would then be most of the run.
 */
public final class Maven {
    private static final int MODULES = 160;
    private static final int RESOURCES = 5;
    private static final String HOME = "/usr/share/maven";
    private static final String PROJECT = "<groupId>shop</groupId><version>1</version>";

    private static void write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }

    private static void writePom(Path directory, String content) throws IOException {
        write(directory.resolve("pom.xml"),
            "<project><modelVersion>4.0.0</modelVersion>" + content + "</project>");
    }

    /** Each module depends on Maven's own libraries, and on a few of the modules before it. */
    private static void writeModule(Path root, int number, Random random) throws IOException {
        StringBuilder dependencies = new StringBuilder("<dependency><groupId>org.apache.maven"
            + "</groupId><artifactId>maven-core</artifactId><version>3.x</version></dependency>");
        random.ints(number, 0, Math.max(number, 1)).limit(3).distinct().forEach(other -> {
            dependencies.append(
                "<dependency>" + PROJECT + "<artifactId>m" + other + "</artifactId></dependency>");
        });
        Path module = root.resolve("m" + number);
        writePom(module,
            "<parent>" + PROJECT + "<artifactId>all</artifactId></parent><artifactId>m" + number
                + "</artifactId><dependencies>" + dependencies + "</dependencies>");
        for (int i = 0; i < RESOURCES; i++) {
            write(module.resolve("resources/shop/part" + i + ".properties"),
                ("name" + i + "=${project.artifactId} of ${project.parent.artifactId}\n")
                    .repeat(20));
        }
    }

    private static void writeProject(Path root, long count) throws IOException {
        Random random = new Random(1);
        StringBuilder modules = new StringBuilder();
        for (int number = 0; number < count; number++) {
            writeModule(root, number, random);
            modules.append("<module>m" + number + "</module>");
        }
        writePom(root,
            PROJECT + "<artifactId>all</artifactId><packaging>pom</packaging><modules>" + modules
                + "</modules><build><resources><resource><directory>resources</directory>"
                + "<filtering>true</filtering></resource></resources></build>");
    }

    /** As the mvn script starts it. */
    private static void build(Path root) throws Exception {
        System.setProperty("maven.home", HOME);
        System.setProperty("jansi.noreset", "true");
        System.setProperty("classworlds.conf", HOME + "/bin/m2.conf");
        System.setProperty("maven.multiModuleProjectDirectory", root.toString());
        write(root.resolve("settings.xml"), "<settings/>");
        String[] arguments = {"--offline", "--batch-mode", "--quiet", "--legacy-local-repository",
            "-Dmaven.repo.local=/usr/share/maven-repo", "--settings", root + "/settings.xml",
            "--file", root + "/pom.xml", "package"};
        if (Launcher.mainWithExitCode(arguments) != 0) {
            throw new IllegalStateException("the build failed");
        }
    }

    private static void digestResources(Path jar, CRC32 checksum) throws IOException {
        try (ZipFile archive = new ZipFile(jar.toFile())) {
            for (int i = 0; i < RESOURCES; i++) {
                ZipEntry entry = archive.getEntry("shop/part" + i + ".properties");
                try (InputStream in = archive.getInputStream(entry)) {
                    checksum.update(in.readAllBytes());
                }
            }
        }
    }

    public static void main(String[] args) throws Exception {
        long count = Workload.scaled(args, MODULES);
        Path root = Files.createTempDirectory("inquest-maven");
        try {
            writeProject(root, count);
            build(root);
            CRC32 checksum = new CRC32();
            for (int i = 0; i < count; i++) {
                digestResources(root.resolve("m" + i + "/target/m" + i + "-1.jar"), checksum);
            }
            System.out.printf("%d jars, checksum %x%n", count, checksum.getValue());
        } finally {
            try (Stream<Path> files = Files.walk(root)) {
                files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
            }
        }
    }
}
