package demo;

/** What the bridge behind the gate can bear. */
final class Limits {
  static final int TONNES = 12;

  private Limits() {}
}
