package demo;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class DirectoryTest {
    @Test
    public void ignoresCase() {
        Directory directory = new Directory();
        directory.add("Ada", "Leeds");
        directory.add("Bo", "Oslo");
        String query = "ADA";
        int length = directory.cityLength(query);
        assertEquals(5, length);
    }
}
