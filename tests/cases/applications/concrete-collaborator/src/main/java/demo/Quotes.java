package demo;

public class Quotes {
    private final RateClient client;

    public Quotes(RateClient client) {
        this.client = client;
    }

    public String of(String currency) {
        return client.rate(currency) > 1 ? "strong" : "weak";
    }
}
