package io.accelport.langchain4j.internal.tokenizer;

import ai.djl.huggingface.tokenizers.jni.LibUtils;
import ai.djl.huggingface.tokenizers.jni.TokenizersLibrary;
import io.accelport.spi.BadArgumentException;
import java.util.Arrays;
import java.util.List;

/**
 * Gives a text the token ids that LangChain4j's in-process models give it. Any thread may use it until it is closed.
 *
 * <p>It calls Hugging Face's library through DJL's binding, and not through DJL's {@code HuggingFaceTokenizer}, whose
 * factories send telemetry.
 */
public final class Tokenizer implements AutoCloseable {
    private static final TokenizersLibrary LIBRARY = TokenizersLibrary.LIB;

    /** The limit of LangChain4j's models, whatever the files allow. */
    private static final int MOST_TOKENS = 512;

    private final long handle;
    private final int mostTokens;

    /**
     * Reads a {@code tokenizer.json}.
     *
     * @param file the name to use in errors
     * @param positions how many tokens the model takes
     */
    public Tokenizer(String json, String file, int positions) {
        // On a machine with CUDA, DJL would download another build of the library than the one in its jar.
        System.getProperties().putIfAbsent("RUST_FLAVOR", "cpu");
        LibUtils.checkStatus();
        try {
            handle = LIBRARY.createTokenizerFromString(json);
        } catch (RuntimeException e) {
            throw new BadArgumentException(
                    "Cannot use " + file + ": it is not a tokenizer.json (" + e.getMessage() + ").");
        }
        int stated = LIBRARY.getMaxLength(handle);
        mostTokens = Math.min(Math.min(MOST_TOKENS, positions), stated > 0 ? stated : MOST_TOKENS);
        LIBRARY.disablePadding(handle);
        LIBRARY.setTruncation(handle, Math.max(mostTokens, 3), "LONGEST_FIRST", 0);
        if (mostTokens < 3 || encode("").ids().length != 2) {
            close();
            throw new BadArgumentException("Cannot use " + file
                    + ": it does not put one special token on each side of a text, as BERT's does.");
        }
    }

    /** Returns the length at which texts are cut, with the two special tokens. */
    public int mostTokens() {
        return mostTokens;
    }

    /** Returns a text's ids between the two special tokens, which are all there is if the text has no content. */
    public int[] ids(String text) {
        // LangChain4j feeds the model a text that it rebuilds from the tokens. Where that changes the ids, so must we.
        List<String> tokens = encode(text).content();
        Encoding rebuilt = encode(String.join(" ", tokens).replace(" ##", "").trim());
        return (rebuilt.content().equals(tokens) ? rebuilt : encode(String.join("", tokens))).ids();
    }

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Encoding(int[] ids, List<String> tokens) {
        List<String> content() {
            return tokens.subList(1, tokens.size() - 1);
        }
    }

    private Encoding encode(String text) {
        long encoding = LIBRARY.encode(handle, text, true);
        try {
            return new Encoding(
                    Arrays.stream(LIBRARY.getTokenIds(encoding))
                            .mapToInt(Math::toIntExact)
                            .toArray(),
                    Arrays.asList(LIBRARY.getTokens(encoding)));
        } finally {
            LIBRARY.deleteEncoding(encoding);
        }
    }

    /** Frees the native tokenizer. Call it once, when no other call is running. */
    @Override
    public void close() {
        LIBRARY.deleteTokenizer(handle);
    }
}
