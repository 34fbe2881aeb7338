package demo;

public class Machine {
    private int value;
    private int calls;

    public Machine(int value) {
        this.value = value;
    }

    public int apply(String command, int operand) {
        try {
            switch (command) {
                case "add":
                    value += operand;
                    break;
                case "minus":
                case "sub":
                    value -= operand;
                    break;
                default:
                    value = 0;
            }
            return value;
        } finally {
            calls++;
        }
    }

    public int value() {
        return value;
    }
}
