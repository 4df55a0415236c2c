package io.accelport.plugin.opencl;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.doubles.HeaderProbe;
import io.accelport.doubles.Prerequisites;
import io.accelport.plugin.support.DriverErrors;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Checks the declarations against the Khronos headers. */
class OpenClApiTest {
    private static final Path HEADERS = Path.of("/usr/include/CL");

    private HeaderProbe probe;

    @BeforeEach
    void findHeaders() {
        Path header = Prerequisites.require(
                Optional.of(HEADERS.resolve("cl_ext.h")).filter(Files::exists),
                "the OpenCL headers (opencl-c-headers)");
        probe = HeaderProbe.of(header, "-DCL_TARGET_OPENCL_VERSION=200");
    }

    @Test
    void constantsAndErrorCodesHaveTheHeadersValues() throws IllegalAccessException {
        Map<String, Long> ours = new HashMap<>();
        for (Field field : OpenClApi.class.getFields()) {
            ours.put(field.getName(), field.getLong(null));
        }
        DriverErrors errors = OpenClErrors.table();
        for (int code = -1100; code < 0; code++) {
            ours.put(errors.describe(code, 0, "call").text(), (long) code);
        }
        ours.remove("unknown code");
        assertThat(probe.values(ours.keySet())).isEqualTo(ours).containsKey("CL_OUT_OF_RESOURCES");
    }

    @Test
    void everyParameterHasTheHeadersWidth() throws Exception {
        String header =
                Files.readString(HEADERS.resolve("cl.h")).replaceAll("\\(CL_CALLBACK \\*\\s*\\w+\\)\\([^)]*\\)", "* f");
        Map<Method, List<String>> sizes = new HashMap<>();
        for (Method method : OpenClApi.class.getMethods()) {
            Matcher declaration = Pattern.compile(
                            "CL_API_ENTRY ([\\w *]+) CL_API_CALL\\s+" + method.getName() + "\\(([^)]*)\\)")
                    .matcher(header);
            assertThat(declaration.find()).as(method.getName()).isTrue();
            List<String> types = new ArrayList<>(List.of("sizeof(" + declaration.group(1) + ")"));
            for (String parameter : declaration.group(2).split(",", -1)) {
                types.add("sizeof(" + parameter.strip().replaceFirst("\\w+$", "") + ")");
            }
            sizes.put(method, types);
        }
        Map<String, Long> values = probe.values(
                sizes.values().stream().flatMap(List::stream).distinct().toList());
        // The compiler takes void to be one byte wide.
        Map<Class<?>, Long> widths = Map.of(void.class, 1L, int.class, 4L, long.class, 8L);
        sizes.forEach((method, types) -> {
            List<Class<?>> ours = new ArrayList<>(List.of(method.getParameterTypes()));
            ours.add(0, method.getReturnType());
            assertThat(ours.stream().map(widths::get))
                    .as(method.getName())
                    .containsExactlyElementsOf(types.stream().map(values::get).toList());
        });
    }
}
