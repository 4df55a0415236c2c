package io.accelport.conformance.internal.rules;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Looks for a plugin's own classes among objects, as far as the JDK lets one see into them. */
final class PluginClasses {
    private PluginClasses() {}

    /** Returns a class that came from the same jar or folder as the given one, if the root reaches any. */
    static Optional<Class<?>> reachedFrom(Object root, Class<?> ofPlugin) {
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        Deque<Object> waiting = new ArrayDeque<>();
        waiting.add(root);
        while (!waiting.isEmpty()) {
            Object object = waiting.remove();
            Class<?> type = object instanceof Class<?> named ? named : object.getClass();
            while (type.isArray()) {
                type = type.getComponentType();
            }
            if (type.getProtectionDomain().equals(ofPlugin.getProtectionDomain())) {
                return Optional.of(type);
            }
            contents(object, part -> {
                if (part != null && seen.add(part)) {
                    waiting.add(part);
                }
            });
        }
        return Optional.empty();
    }

    private static void contents(Object object, Consumer<@Nullable Object> visit) {
        if (object instanceof Map<?, ?> map) {
            map.keySet().forEach(visit);
            map.values().forEach(visit);
        } else if (object instanceof Collection<?> collection) {
            collection.forEach(visit);
        } else if (object instanceof Object[] array) {
            Arrays.asList(array).forEach(visit);
        } else if (object instanceof Optional<?> optional) {
            optional.ifPresent(visit);
        } else if (object instanceof AtomicReference<?> reference) {
            visit.accept(reference.get());
        } else if (object instanceof AtomicReferenceArray<?> array) {
            for (int i = 0; i < array.length(); i++) {
                visit.accept(array.get(i));
            }
        } else if (!(object instanceof Class || object instanceof ClassLoader)) {
            fields(object, visit);
        }
    }

    private static void fields(Object object, Consumer<@Nullable Object> visit) {
        for (Class<?> type = object.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers())
                        && !field.getType().isPrimitive()
                        && field.trySetAccessible()) {
                    try {
                        visit.accept(field.get(object));
                    } catch (IllegalAccessException e) {
                        throw new IllegalStateException(field + " was made accessible, but is not.", e);
                    }
                }
            }
        }
    }
}
