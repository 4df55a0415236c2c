package io.accelport.plugin.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class ScratchTest {
    @Test
    void reusedMemoryIsZeroedAndAligned() {
        try (Scratch scratch = Scratch.open()) {
            scratch.string("x".repeat(200));
        }
        try (Scratch scratch = Scratch.open()) {
            assertThat(scratch.getLong(scratch.word())).isZero();
            scratch.allocate(3);
            long block = scratch.allocate(100);
            assertThat(block % 16).isZero();
            assertThat(scratch.getBytes(block, 100)).containsOnly(0);
        }
    }

    @Test
    void aScopeGrowsPastItsPage() {
        byte[] image = new byte[1 << 20];
        new Random(1).nextBytes(image);
        try (Scratch scratch = Scratch.open()) {
            long large = scratch.bytes(image);
            List<Long> words = new ArrayList<>();
            for (int i = 0; i < 1000; i++) {
                words.add(scratch.word(i));
            }
            for (int i = 0; i < 1000; i++) {
                assertThat(scratch.getLong(words.get(i))).isEqualTo(i);
            }
            assertThat(scratch.getBytes(large, image.length)).isEqualTo(image);
        }
    }

    @Test
    void anAddressOutsideTheScopeIsRefused() {
        try (Scratch scratch = Scratch.open()) {
            long block = scratch.allocate(16);
            assertThatThrownBy(() -> scratch.getLong(0)).isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> scratch.getLong(block + 12)).isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> scratch.putInt(block + 16, 1)).isInstanceOf(IndexOutOfBoundsException.class);
        }
    }

    @Test
    void scopesNestDeeperThanThePoolReaches() {
        nest(40);
    }

    private static void nest(int depth) {
        try (Scratch scratch = Scratch.open()) {
            long text = scratch.string("é" + depth);
            if (depth > 0) {
                nest(depth - 1);
            }
            assertThat(scratch.getString(text)).isEqualTo("é" + depth).isEqualTo(Scratch.stringAt(text));
        }
    }

    @Test
    void shortLivedThreadsShareAFixedPool() throws InterruptedException {
        Set<Long> pages = ConcurrentHashMap.newKeySet();
        for (int i = 0; i < 1000; i++) {
            Thread thread = new Thread(() -> {
                try (Scratch scratch = Scratch.open()) {
                    pages.add(scratch.word());
                }
            });
            thread.start();
            thread.join();
        }
        assertThat(pages).hasSizeBetween(1, 256);
    }

    @Test
    void threadsThatPauseInsideAScopeNeverShareMemory() throws Exception {
        boolean virtual = Runtime.version().feature() >= 21;
        ExecutorService threads = virtual
                ? (ExecutorService) Executors.class
                        .getMethod("newVirtualThreadPerTaskExecutor")
                        .invoke(null)
                : Executors.newFixedThreadPool(300);
        List<Callable<Boolean>> tasks = new ArrayList<>();
        for (int i = 0; i < 5000; i++) {
            long mine = i;
            tasks.add(() -> {
                try (Scratch scratch = Scratch.open()) {
                    long word = scratch.word(mine);
                    LockSupport.parkNanos(1000);
                    return scratch.getLong(word) == mine;
                }
            });
        }
        try {
            for (Future<Boolean> kept : threads.invokeAll(tasks)) {
                assertThat(kept.get()).isTrue();
            }
        } finally {
            threads.shutdown();
        }
    }
}
