package com.example;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;

/** The manual's app.jar. It leaks orders, and dumps its heap to each file that is named. */
public final class App {
    private static final List<Order> HISTORY = new ArrayList<>();

    private static void sell(int count) {
        for (int i = 0; i < count; i++) {
            Cart cart = new Cart();
            cart.add(new Order(i));
            cart.add(new Order(1));
            HISTORY.add(new Order(cart.total()));
        }
    }

    public static void main(String[] args) throws IOException {
        sell(20_000);
        for (String file : args) {
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(file, true);
            sell(20_000);
        }
    }
}
