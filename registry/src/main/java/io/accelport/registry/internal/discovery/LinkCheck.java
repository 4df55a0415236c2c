package io.accelport.registry.internal.discovery;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds a class that a plugin lacks before a rarely used path does. It follows the references from the provider within
 * the provider's package and those below it; a library elsewhere in the jar may well have optional parts.
 */
final class LinkCheck {
    private static final int MAGIC = 0xCAFEBABE;

    private LinkCheck() {}

    /** Returns the problem, or an empty text. The function opens a resource, or gives null. */
    static String problemOf(Class<?> provider, Function<String, @Nullable InputStream> resources) {
        String root = provider.getName().replace('.', '/');
        String home = root.substring(0, root.lastIndexOf('/') + 1);
        Set<String> seen = new HashSet<>(Set.of(root));
        Deque<String> left = new ArrayDeque<>(seen);
        while (!left.isEmpty()) {
            Pacing.restIfDue();
            String name = left.pop();
            try (InputStream file = resources.apply(name + ".class")) {
                if (file == null) {
                    // A provider without a class file was generated, and there is nothing to follow.
                    return name.equals(root) ? "" : lacks(name.replace('/', '.'));
                }
                for (String used : classesUsedBy(new DataInputStream(new BufferedInputStream(file, 2048)))) {
                    boolean own = home.isEmpty() ? used.indexOf('/') < 0 : used.startsWith(home);
                    if (own && !used.startsWith("[") && seen.add(used)) {
                        left.add(used);
                    }
                }
            } catch (IOException | IndexOutOfBoundsException e) {
                return "Its class " + name.replace('/', '.') + " is damaged. Build or copy the plugin again.";
            }
        }
        return "";
    }

    static String lacks(String className) {
        return "It lacks its class " + className + ". Build or copy the plugin again.";
    }

    /**
     * Returns the supertypes, and the classes whose members are used; an enclosing class, say, need not be there. Section
     * 4.4 of the JVM specification has the layout.
     */
    private static List<String> classesUsedBy(DataInputStream in) throws IOException {
        if (in.readInt() != MAGIC) {
            throw new IOException("not a class file");
        }
        in.skipNBytes(4);
        String[] texts = new String[in.readUnsignedShort()];
        int[] namesOfClasses = new int[texts.length];
        List<Integer> used = new ArrayList<>();
        int index = 1;
        while (index < texts.length) {
            int tag = in.readUnsignedByte();
            switch (tag) {
                case 1 -> texts[index] = in.readUTF();
                case 7 -> namesOfClasses[index] = in.readUnsignedShort();
                case 9, 10, 11 -> used.add(in.readInt() >>> 16);
                case 8, 16, 19, 20 -> in.skipNBytes(2);
                case 15 -> in.skipNBytes(3);
                case 3, 4, 12, 17, 18 -> in.skipNBytes(4);
                case 5, 6 -> in.skipNBytes(8);
                default -> {
                    // A kind of constant from a later Java: the JVM will judge.
                    return List.of();
                }
            }
            index += tag == 5 || tag == 6 ? 2 : 1;
        }
        in.skipNBytes(4);
        used.add(in.readUnsignedShort());
        for (int interfaces = in.readUnsignedShort(); interfaces > 0; interfaces--) {
            used.add(in.readUnsignedShort());
        }
        return used.stream()
                .distinct()
                .map(type -> texts[namesOfClasses[type]])
                .filter(Objects::nonNull)
                .toList();
    }
}
