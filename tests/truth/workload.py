"""Recursion, generators, exceptions, callbacks from C, signals and a thread, for ever."""
import _signal
import _thread
import os


def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def work(done):
    words = sorted((f"{i * 7919 % 101}:{i / 7}" for i in range(40)), key=lambda word: word[::-1])
    try:
        {word: fibonacci(4) for word in words}["absent"]
    except KeyError:
        os.kill(os.getpid(), _signal.SIGUSR1)
    done.release()


_signal.signal(_signal.SIGUSR1, lambda number, frame: fibonacci(6) ** 200)
lock = _thread.allocate_lock()
lock.acquire()
while True:
    _thread.start_new_thread(work, (lock,))
    lock.acquire()
