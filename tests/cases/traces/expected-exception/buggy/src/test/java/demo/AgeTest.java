package demo;

public class AgeTest {
    @org.junit.Test(expected = IllegalArgumentException.class)
    public void refusesNegativeAge() {
        String name = "Ada";
        int age = -1;
        new Age(name, age);
    }
}
