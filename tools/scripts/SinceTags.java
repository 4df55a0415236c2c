import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.ExportsTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.lang.model.element.Modifier;
import javax.tools.JavaCompiler;
import javax.tools.ToolProvider;

/** {@code java SinceTags.java OLD_TREE NEW_TREE} lists what only the new tree exports and has no {@code @since}. */
final class SinceTags {
    /** @param parent the enclosing type, whose tag covers its members if the type is new too */
    private record Declaration(String parent, boolean tagged) {}

    private final Map<String, Declaration> declarations = new TreeMap<>();
    private final Trees trees;

    private SinceTags(Path root) throws IOException {
        List<Path> files;
        try (Stream<Path> all = Files.walk(root)) {
            files = all.filter(
                            file -> root.relativize(file).toString().matches("(?!target/).*/src/main/java/.*\\.java"))
                    .toList();
        }
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        var sources = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8)
                .getJavaFileObjectsFromPaths(files);
        JavacTask task = (JavacTask) compiler.getTask(null, null, null, null, null, sources);
        trees = Trees.instance(task);
        Iterable<? extends CompilationUnitTree> units = task.parse();
        Set<String> exported = exportedPackages(units);
        for (CompilationUnitTree unit : units) {
            String name = String.valueOf(unit.getPackageName());
            if (exported.contains(name)) {
                unit.getTypeDecls().forEach(type -> add(new TreePath(new TreePath(unit), type), name, false));
            }
        }
    }

    public static void main(String[] args) throws IOException {
        Set<String> released = new SinceTags(Path.of(args[0])).declarations.keySet();
        Map<String, Declaration> now = new SinceTags(Path.of(args[1])).declarations;
        now.keySet().removeAll(released);
        List<String> untagged = now.keySet().stream()
                .filter(name -> !now.get(name).tagged()
                        && !now.containsKey(now.get(name).parent()))
                .toList();
        untagged.forEach(name -> System.out.println(name + " is new, and has no @since."));
        System.exit(untagged.isEmpty() ? 0 : 1);
    }

    private static Set<String> exportedPackages(Iterable<? extends CompilationUnitTree> units) {
        Set<String> packages = new HashSet<>();
        for (CompilationUnitTree unit : units) {
            if (unit.getModule() != null) {
                for (Tree directive : unit.getModule().getDirectives()) {
                    if (directive instanceof ExportsTree exports && exports.getModuleNames() == null) {
                        packages.add(exports.getPackageName().toString());
                    }
                }
            }
        }
        return packages;
    }

    private void add(TreePath path, String parent, boolean inInterface) {
        if (path.getLeaf() instanceof ClassTree type && isVisible(type.getModifiers(), inInterface)) {
            String name = parent + "." + type.getSimpleName();
            declare(path, name, parent);
            for (Tree member : type.getMembers()) {
                add(new TreePath(path, member), name, type.getKind() == Tree.Kind.INTERFACE);
            }
        } else if (path.getLeaf() instanceof MethodTree method && isVisible(method.getModifiers(), inInterface)) {
            if (!method.getModifiers().getAnnotations().toString().contains("@Override")) {
                String parameters = method.getParameters().stream()
                        .map(parameter -> parameter.getType().toString().replaceAll("@\\w+\\s*", ""))
                        .collect(Collectors.joining(", ", "(", ")"));
                declare(path, parent + "#" + method.getName() + parameters, parent);
            }
        } else if (path.getLeaf() instanceof VariableTree field && isVisible(field.getModifiers(), inInterface)) {
            declare(path, parent + "#" + field.getName(), parent);
        }
    }

    private void declare(TreePath path, String name, String parent) {
        String comment = trees.getDocComment(path);
        declarations.put(name, new Declaration(parent, comment != null && comment.contains("@since")));
    }

    private static boolean isVisible(ModifiersTree modifiers, boolean inInterface) {
        Set<Modifier> flags = modifiers.getFlags();
        return inInterface
                ? !flags.contains(Modifier.PRIVATE)
                : flags.contains(Modifier.PUBLIC) || flags.contains(Modifier.PROTECTED);
    }
}
