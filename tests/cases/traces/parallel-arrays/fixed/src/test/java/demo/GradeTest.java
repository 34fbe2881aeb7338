package demo;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class GradeTest {
    @Test
    public void gradesScores() {
        int[] scores = {95, 80, 40};
        char[] grades = {'A', 'B', 'C'};
        int bonus = 0;
        for (int i = 0; i < scores.length; i++) {
            assertEquals(String.valueOf(grades[i]), Grade.of(scores[i] + bonus));
        }
    }
}
