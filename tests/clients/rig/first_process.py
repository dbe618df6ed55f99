"""Process 1 of a test's namespaces. When it ends, the kernel ends everything else in them."""

import signal
import socket
import subprocess

if __name__ == "__main__":
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    # An orphan left as a zombie would look alive in /proc.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    test = socket.socket(fileno=0)
    # A socket stays in the network it was made in, so the test can serve on this one from outside.
    listener = socket.create_server(("127.0.0.1", 0))
    socket.send_fds(test, [b"ready"], [listener.fileno()])
    test.recv(1)
