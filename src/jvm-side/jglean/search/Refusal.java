package jglean.search;

/** A reason, fit for the user, why a class can get no tests. */
final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    Refusal(String message) {
        super(message);
    }
}
