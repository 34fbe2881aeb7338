package demo;

public class Chain {
    private class Link {
        final int weight;
        final Link next = head;

        Link(int weight) {
            this.weight = weight;
        }
    }

    private final String name;
    private Link head;

    public Chain(String name) {
        this.name = name;
    }

    public void prepend(int weight) {
        head = new Link(weight);
    }

    public int total() {
        int total = 0;
        for (Link link = head; link != null; link = link.next) total += link.weight;
        return total;
    }
}
