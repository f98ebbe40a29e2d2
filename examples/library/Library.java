package library;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeSet;

/**
 * A catalogue search with two everyday flaws, both hidden inside the JDK's collections: each search
 * copies and sorts all of its hits to show three, and the history of searches is never trimmed.
 */
public final class Library {
    private record Search(String word, List<String> firstPage) {}

    private static final String[] WORDS = {"river", "winter", "garden", "night", "silver", "house",
        "stone", "letter", "island", "mirror", "storm", "bridge"};

    private final Map<String, List<String>> titlesByWord = new HashMap<>();
    private final Map<Integer, Search> history = new HashMap<>();

    private void add(String title) {
        for (String word : title.split(" ")) {
            titlesByWord.computeIfAbsent(word, key -> new ArrayList<>()).add(title);
        }
    }

    private synchronized List<String> search(String word) {
        TreeSet<String> sorted = new TreeSet<>(titlesByWord.get(word));
        List<String> firstPage = sorted.stream().limit(3).toList();
        history.put(history.size(), new Search(word, firstPage));
        return firstPage;
    }

    private static String anyWord(Random random) {
        return WORDS[random.nextInt(WORDS.length)];
    }

    private void browse(Random random, int searches) {
        for (int i = 0; i < searches; i++) {
            search(anyWord(random));
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Library library = new Library();
        Random random = new Random(1);
        for (int i = 0; i < 1000; i++) {
            library.add(anyWord(random) + " " + anyWord(random) + " " + i);
        }
        Thread visitor = new Thread(() -> library.browse(new Random(2), 3000), "visitor");
        visitor.start();
        library.browse(random, 2000);
        visitor.join();
        library.browse(random, 3000);
        System.out.println(library.history.size() + " searches; " + library.search("river"));
    }
}
