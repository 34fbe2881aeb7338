package jglean.search;

import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

import java.lang.reflect.Executable;
import java.lang.reflect.Method;

class JdkSamplesTest {
    @Test
    void eachSampleNamesAMemberThatMakesItsType() {
        for (JdkSamples.Sample sample : JdkSamples.ALL) {
            Executable member = (Executable) sample.member();
            Class<?> made =
                    member instanceof Method
                            ? ((Method) member).getReturnType()
                            : member.getDeclaringClass();
            assertTrue(sample.type.isAssignableFrom(made), member.toString());
        }
    }
}
