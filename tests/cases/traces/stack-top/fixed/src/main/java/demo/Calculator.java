package demo;

import java.util.ArrayDeque;
import java.util.Deque;

public class Calculator {
    private final Deque<Integer> stack = new ArrayDeque<>();

    public void push(int value) {
        stack.push(value);
    }

    public void subtract() {
        int right = stack.pop();
        int left = stack.pop();
        stack.push(left - right);
    }

    public int top() {
        return stack.peek();
    }
}
