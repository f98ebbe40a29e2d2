package com.example;

record Order(long price) {}
