package io.accelport.runtime;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.KernelParameter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads kernels' parameters from an image's portable source, so that its other forms are checked too. Without a
 * preprocessor it can be sure only of plain declarations, and gives no answer for the rest.
 */
final class PortableDeclarations {
    private static final Pattern COMMENT = Pattern.compile("//[^\\n]*|/\\*.*?\\*/", Pattern.DOTALL);
    private static final Pattern REDEFINED_TYPE =
            Pattern.compile("#\\s*define\\s+u?(char|short|int|long|half|float|double)\\d*\\b");
    private static final Pattern OWN_TYPE = Pattern.compile("(?:const\\s+)?(\\w+)\\s+(\\w+)");

    private final List<String> sources;

    PortableDeclarations(KernelImage image) {
        sources = image.variants().stream()
                .filter(variant -> variant.form() == KernelImage.Form.PORTABLE)
                .map(KernelImage::source)
                .toList();
    }

    Optional<List<KernelParameter>> parametersOf(String kernel) {
        String source = COMMENT.matcher(String.join("\n", sources)).replaceAll(" ");
        Pattern declaration = Pattern.compile(
                "\\b(?:__)?kernel\\b[^;{}#]*?\\bvoid\\s+" + Pattern.quote(kernel) + "\\s*\\(([^)]*)\\)");
        List<String> lists = declaration
                .matcher(source)
                .results()
                .map(match -> match.group(1))
                .distinct()
                .toList();
        boolean plain = lists.size() == 1
                && lists.get(0).chars().noneMatch(character -> character == '#' || character == '(')
                && !REDEFINED_TYPE.matcher(source).find();
        return plain ? parse(lists.get(0)) : Optional.empty();
    }

    private static Optional<List<KernelParameter>> parse(String list) {
        List<KernelParameter> parameters = new ArrayList<>();
        for (String declaration : list.split(",", -1)) {
            try {
                parameters.addAll(KernelParameter.parseAll(declaration));
            } catch (BadArgumentException notBuiltIn) {
                Matcher parts = OWN_TYPE.matcher(declaration.strip());
                if (!parts.matches()) {
                    return Optional.empty();
                }
                parameters.add(KernelParameter.ofSize(parts.group(2), 0).withTypeName(parts.group(1)));
            }
        }
        return Optional.of(parameters);
    }
}
