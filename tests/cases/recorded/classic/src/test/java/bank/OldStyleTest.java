package bank;

import junit.framework.TestCase;

public class OldStyleTest extends TestCase {
    public void testInheritedAssertion() {
        int total = 250; // input
        assertEquals("rounded", 300, Account.rounded(total)); // => 200
    }
}
