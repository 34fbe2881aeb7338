package jglean;

import java.io.File;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Puts each act to jglean, which notes those of a real run, and ends a trial that goes too far. */
final class Confinement implements Gates.Keeper {
    private final Link link;
    private final String[] tools;

    /** The project may itself be such a tool. */
    private final Set<String> projectClasses = ConcurrentHashMap.newKeySet();

    /** What the classes with one of the prefixes in {@code tools} do is not the test's doing. */
    Confinement(Link link, String[] tools) {
        this.link = link;
        this.tools = tools;
    }

    void addProjectClass(String name) {
        projectClasses.add(name);
    }

    boolean hasClass(String name) {
        return projectClasses.contains(name);
    }

    @Override
    public byte[] rewrite(byte[] original) {
        return link.gate(original);
    }

    @Override
    public void admit(Gates.Act act, String target) {
        if (projectClasses.isEmpty() || isByTool()) {
            return;
        }
        boolean isPath = act.compareTo(Gates.Act.DELETE) <= 0;
        link.admit(
                new Message()
                        .text(act.name())
                        .text(isPath ? new File(target).getAbsolutePath() : target)
                        .text(System.getProperty("java.io.tmpdir")));
    }

    /** Files that were to be deleted on exit have been admitted when that was asked for. */
    private boolean isByTool() {
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            String name = frame.getClassName();
            if (name.equals("java.io.DeleteOnExitHook")) {
                return true;
            }
            if (projectClasses.contains(name)) {
                return false;
            }
            if (!Gates.isOfJdk(name) && !name.startsWith("jglean.")) {
                return isTool(name);
            }
        }
        return false;
    }

    private boolean isTool(String name) {
        for (String prefix : tools) {
            if (name.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }
}
