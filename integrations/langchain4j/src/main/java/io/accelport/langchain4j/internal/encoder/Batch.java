package io.accelport.langchain4j.internal.encoder;

import java.util.ArrayList;
import java.util.List;

/**
 * Texts packed into the rows of one matrix, a row for each token and none for padding.
 *
 * <p>Texts of one length form a group, in which the rows go by position first: every text's first token, then every
 * text's second. All heads of all texts in a group then lie one stride apart, so one batched product serves them.
 */
final class Batch {
    record Group(int firstRow, int texts, int length) {}

    private final List<int[]> texts;
    private final List<Group> groups = new ArrayList<>();
    private int rows;

    /** Packs token ids. The better they are sorted by length, the fewer groups there are. */
    Batch(List<int[]> texts) {
        this.texts = texts;
        int first = 0;
        for (int end = 1; end <= texts.size(); end++) {
            int length = texts.get(first).length;
            if (end == texts.size() || texts.get(end).length != length) {
                groups.add(new Group(rows, end - first, length));
                rows += (end - first) * length;
                first = end;
            }
        }
    }

    int rows() {
        return rows;
    }

    int texts() {
        return texts.size();
    }

    List<Group> groups() {
        return groups;
    }

    /** Returns each row's token id and position, and then for each text what the kernel {@code pool} needs. */
    int[] indices(boolean poolAllTokens) {
        int[] indices = new int[2 * rows + 3 * texts.size()];
        int text = 0;
        for (Group group : groups) {
            for (int first = group.firstRow(); first < group.firstRow() + group.texts(); first++, text++) {
                for (int position = 0; position < group.length(); position++) {
                    int row = first + position * group.texts();
                    indices[2 * row] = texts.get(text)[position];
                    indices[2 * row + 1] = position;
                }
                indices[2 * rows + 3 * text] = first;
                indices[2 * rows + 3 * text + 1] = group.texts();
                indices[2 * rows + 3 * text + 2] = poolAllTokens ? group.length() : 1;
            }
        }
        return indices;
    }
}
