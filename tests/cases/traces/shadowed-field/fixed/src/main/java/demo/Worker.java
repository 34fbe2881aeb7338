package demo;

public class Worker {
    private int rate;

    void setRate(int rate) {
        this.rate = rate;
    }

    int extra() {
        return 0;
    }

    int pay(int hours) {
        return rate * hours + extra();
    }

    static class Chief extends Worker {
        private int rate;
        private int bonus;

        void setChiefRate(int rate) {
            this.rate = rate;
        }

        void setBonus(int bonus) {
            this.bonus = bonus;
        }

        @Override
        int extra() {
            return super.extra() + bonus;
        }
    }
}
