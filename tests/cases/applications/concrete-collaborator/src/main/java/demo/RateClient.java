package demo;

public class RateClient {
    public double rate(String currency) {
        throw new IllegalStateException("not connected");
    }
}
