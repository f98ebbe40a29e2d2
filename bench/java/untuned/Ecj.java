import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.eclipse.jdt.core.compiler.CharOperation;
import org.eclipse.jdt.internal.compiler.ClassFile;
import org.eclipse.jdt.internal.compiler.CompilationResult;
import org.eclipse.jdt.internal.compiler.Compiler;
import org.eclipse.jdt.internal.compiler.DefaultErrorHandlingPolicies;
import org.eclipse.jdt.internal.compiler.ast.CompilationUnitDeclaration;
import org.eclipse.jdt.internal.compiler.batch.CompilationUnit;
import org.eclipse.jdt.internal.compiler.env.ICompilationUnit;
import org.eclipse.jdt.internal.compiler.env.INameEnvironment;
import org.eclipse.jdt.internal.compiler.env.NameEnvironmentAnswer;
import org.eclipse.jdt.internal.compiler.impl.CompilerOptions;
import org.eclipse.jdt.internal.compiler.problem.DefaultProblemFactory;

/**
 * Eclipse's compiler compiles the sources of JDK 17's java.io, text, time and util, into memory. It
 * finds every other class among those sources too, so its work is the same on each JDK.
 */
public final class Ecj implements INameEnvironment {
    private static final String COMPILED = "java.base/java/(io|text|time|util)/";

    private final ZipFile archive;
    private final Map<String, ZipEntry> sources = new HashMap<>();
    private final Set<String> packages = new HashSet<>();
    private final CRC32 checksum = new CRC32();
    private int classes;

    private Ecj(ZipFile archive) {
        this.archive = archive;
        archive.stream().forEach(entry -> {
            String path = withoutModule(entry);
            sources.put(path, entry);
            for (int end = path.indexOf('/'); end > 0; end = path.indexOf('/', end + 1)) {
                packages.add(path.substring(0, end));
            }
        });
    }

    private static String withoutModule(ZipEntry entry) {
        return entry.getName().substring(entry.getName().indexOf('/') + 1);
    }

    private ICompilationUnit read(ZipEntry entry) {
        try (InputStream in = archive.getInputStream(entry)) {
            char[] text = new String(in.readAllBytes(), StandardCharsets.UTF_8).toCharArray();
            return new CompilationUnit(text, withoutModule(entry), null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public NameEnvironmentAnswer findType(char[][] name) {
        ZipEntry entry = sources.get(new String(CharOperation.concatWith(name, '/')) + ".java");
        return entry == null ? null : new NameEnvironmentAnswer(read(entry), null);
    }

    @Override
    public NameEnvironmentAnswer findType(char[] name, char[][] parent) {
        return findType(CharOperation.arrayConcat(parent, name));
    }

    @Override
    public boolean isPackage(char[][] parent, char[] name) {
        return packages.contains(new String(CharOperation.concatWith(parent, name, '/')));
    }

    @Override
    public void cleanup() {}

    private void take(CompilationResult result) {
        if (result.hasErrors()) {
            throw new IllegalStateException(Arrays.toString(result.getErrors()));
        }
        // They come in the order of a hash table.
        ClassFile[] files = result.getClassFiles();
        Arrays.sort(files, (a, b) -> Arrays.compare(a.fileName(), b.fileName()));
        for (ClassFile file : files) {
            checksum.update(file.getBytes());
            classes++;
        }
    }

    private void compile(ICompilationUnit[] units) {
        CompilerOptions options = new CompilerOptions(Map.of(CompilerOptions.OPTION_Source, "17",
            CompilerOptions.OPTION_Compliance, "17", CompilerOptions.OPTION_TargetPlatform, "17"));
        new Compiler(this, DefaultErrorHandlingPolicies.proceedWithAllProblems(), options,
            this::take, new DefaultProblemFactory()) {
            /** The sources that it looks up come after those that it was given. */
            @Override
            public void process(CompilationUnitDeclaration unit, int index) {
                if (index < units.length) {
                    super.process(unit, index);
                }
            }
        }.compile(units);
    }

    public static void main(String[] args) throws IOException {
        try (ZipFile archive = new ZipFile(Workload.jdkSources().toFile())) {
            Ecj ecj = new Ecj(archive);
            List<String> all = archive.stream()
                                   .map(ZipEntry::getName)
                                   .filter(name -> name.matches(COMPILED + "[^-]*\\.java"))
                                   .sorted()
                                   .toList();
            ecj.compile(all.stream()
                            .limit(Workload.scaled(args, all.size()))
                            .map(name -> ecj.read(archive.getEntry(name)))
                            .toArray(ICompilationUnit[] ::new));
            System.out.printf("%d classes, checksum %x%n", ecj.classes, ecj.checksum.getValue());
        }
    }
}
