/**
 * Methods that deal with the world outside them. No generated test may call one whose name starts
 * with "unsafe", or pin the result of one that starts with "varying". Each that starts with "safe"
 * must get an assertion.
 */
package worldly;
