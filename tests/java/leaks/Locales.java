package leaks;

import java.util.Date;
import java.util.Locale;

/** Ends by making the JDK build some of its own tables. */
public final class Locales {
    public static void main(String[] args) {
        System.out.printf("%,d at %s%n", Locale.getAvailableLocales().length, new Date());
    }
}
