package com.example;

import java.util.ArrayList;
import java.util.List;

final class Cart {
    private final List<Order> orders = new ArrayList<>();

    void add(Order order) {
        orders.add(order);
    }

    long total() {
        long sum = 0;
        for (Order order : orders) {
            sum += order.price();
        }
        return sum;
    }
}
