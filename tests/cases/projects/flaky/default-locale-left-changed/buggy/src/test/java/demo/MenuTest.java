package demo;

import static org.junit.jupiter.api.Assertions.*;

import org.junit.jupiter.api.*;

import java.util.*;

class MenuTest {
    @Test
    void speaksTurkish() {
        Locale.setDefault(new Locale("tr", "TR"));
        assertEquals("tr", Locale.getDefault().getLanguage());
    }
}
