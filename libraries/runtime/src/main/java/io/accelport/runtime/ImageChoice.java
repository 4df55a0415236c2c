package io.accelport.runtime;

import io.accelport.registry.internal.table.OpenBackend;
import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.runtime.internal.driver.DriverResources.Resource;
import io.accelport.spi.AccelportException;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceId;
import io.accelport.spi.UnsupportedFeatureException;
import io.accelport.spi.kernel.KernelCompiler;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.KernelImage.Form;
import io.accelport.spi.kernel.Kernels;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Loads the best form of an image that a device can run. The plugin sees one form at a time. */
final class ImageChoice {
    private static final Logger LOG = LoggerFactory.getLogger(ImageChoice.class);
    private static final List<Form> BEST_FIRST = List.of(Form.BINARY, Form.SOURCE, Form.PORTABLE, Form.JAVA);

    /** Portable source is OpenCL C, so it is this type's own language, whatever the plugin's age. */
    private static final String OPENCL = "opencl";

    record Loaded(Resource module, Form form) {}

    private final DeviceContext context;
    private final DeviceId id;
    private final KernelImage image;
    private final Set<Form> forms;
    private final Optional<String> architecture;

    ImageChoice(DeviceContext context, KernelImage image) {
        this.context = context;
        this.image = image;
        id = context.driver().id();
        forms = context.driver().ask(backend -> {
            backend.require(Kernels.class);
            return forms(backend, id);
        });
        boolean targeted =
                image.variants().stream().anyMatch(form -> form.target().isPresent());
        architecture = targeted
                ? context.driver()
                        .ask(backend ->
                                backend.devices().properties(id.ordinal()).architecture())
                : Optional.empty();
    }

    static Set<Form> forms(OpenBackend backend, DeviceId id) {
        Set<Form> listed = backend.capability(Kernels.class)
                .map(kernels -> kernels.forms(id.ordinal()))
                .orElse(Set.of());
        boolean buildsOpenCl =
                listed.contains(Form.SOURCE) && id.type().toString().equals(OPENCL);
        Set<Form> ordered = new LinkedHashSet<>(BEST_FIRST);
        ordered.removeIf(form -> !listed.contains(form) && !(form == Form.PORTABLE && buildsOpenCl));
        return Collections.unmodifiableSet(ordered);
    }

    Loaded load() {
        List<AccelportException> refusals = new ArrayList<>();
        for (KernelImage candidate : candidates()) {
            try {
                Loaded loaded = new Loaded(create(KernelBuilds.compiled(context, candidate)), candidate.form());
                refusals.stream()
                        .filter(BadArgumentException.class::isInstance)
                        .forEach(refusal -> LOG.info(
                                "{} took the image as {}, after it refused a better form: {}",
                                id,
                                candidate,
                                refusal.getMessage()));
                return loaded;
            } catch (UnsupportedFeatureException | BackendUnavailableException e) {
                refusals.add(e);
            } catch (BadArgumentException e) {
                // A binary may be for another chip, and untargeted source in another language. Anything else is a
                // fault.
                if (candidate.form() != Form.BINARY
                        && (candidate.form() != Form.SOURCE
                                || candidate.target().isPresent())) {
                    throw e;
                }
                refusals.add(e);
            }
        }
        throw failure(refusals);
    }

    /** Forms that the plugin does not list come last: it may take more than it says, or can tell what to install. */
    private List<KernelImage> candidates() {
        return image.variants().stream()
                .filter(variant -> variant.target().map(this::isThisDevice).orElse(true))
                .filter(variant -> variant.form() != Form.PORTABLE
                        || forms.contains(Form.PORTABLE)
                        || context.driver().supports(KernelCompiler.class))
                .sorted(Comparator.comparing((KernelImage variant) -> !forms.contains(variant.form()))
                        .thenComparing(variant -> BEST_FIRST.indexOf(variant.form()))
                        .thenComparing(variant -> variant.target().isEmpty())
                        .thenComparing(variant -> !variant.target().orElse("").contains(":")))
                .toList();
    }

    /** If the plugin reports no architecture, its driver is left to refuse a binary for another. */
    private boolean isThisDevice(String target) {
        String[] parts = target.split(":", 3);
        return parts[0].equals(id.type().toString())
                && (parts.length == 1
                        || architecture.map(parts[1]::equalsIgnoreCase).orElse(true));
    }

    private Resource create(KernelImage candidate) {
        int ordinal = id.ordinal();
        return context.resources()
                .create(
                        backend -> {
                            Kernels kernels = backend.require(Kernels.class);
                            boolean asSource = candidate.form() == Form.PORTABLE
                                    && !kernels.forms(ordinal).contains(Form.PORTABLE);
                            return kernels.loadModule(
                                    ordinal, asSource ? KernelImage.ofSource(candidate.source()) : candidate);
                        },
                        (backend, handle) -> backend.require(Kernels.class).unloadModule(ordinal, handle));
    }

    private AccelportException failure(List<AccelportException> refusals) {
        AccelportException failure = refusals.stream()
                .filter(refusal -> !(refusal instanceof UnsupportedFeatureException)
                        || refusal.getCause() instanceof BackendUnavailableException
                        || image.variants().size() == 1)
                .findFirst()
                .orElseGet(this::noForm);
        refusals.stream().filter(refusal -> refusal != failure).forEach(failure::addSuppressed);
        return failure;
    }

    private AccelportException noForm() {
        String taken =
                forms.stream().map(form -> form.name().toLowerCase(Locale.ROOT)).collect(Collectors.joining(" or "));
        return new UnsupportedFeatureException(
                id + architecture.map(name -> " (" + name + ")").orElse("")
                        + (forms.isEmpty() ? " takes no kernels" : " takes kernels in " + taken + " form")
                        + ", but the image has only: " + image + ".");
    }
}
