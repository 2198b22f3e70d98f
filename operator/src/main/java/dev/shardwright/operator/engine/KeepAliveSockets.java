package dev.shardwright.operator.engine;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.SocketFactory;
import jdk.net.ExtendedSocketOptions;

/** Notices in half a minute, not Linux's two hours, that a node vanished while a long statement ran on it. */
public final class KeepAliveSockets extends SocketFactory {
    private static final Set<Socket> OPEN = Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));
    private static final Map<String, Long> TIMELINES = new ConcurrentHashMap<>();

    /**
     * Closes the sockets to a host once it has a new primary. Linux sends no keepalive while data is unacknowledged, and
     * would offer that to a dead machine for a quarter of an hour.
     */
    static void sawTimeline(String host, long timeline) {
        Long before = TIMELINES.put(host, timeline);
        if (before != null && before != timeline) {
            List.copyOf(OPEN).stream()
                    .filter(socket -> socket.getRemoteSocketAddress() instanceof InetSocketAddress remote
                            && remote.getHostString().equals(host))
                    .forEach(KeepAliveSockets::close);
        }
    }

    private static void close(Socket socket) {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public Socket createSocket() throws IOException {
        var socket = new Socket();
        OPEN.add(socket);
        return socket.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, 10)
                .setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, 5)
                .setOption(ExtendedSocketOptions.TCP_KEEPCOUNT, 4);
    }

    @Override
    public Socket createSocket(String host, int port) throws IOException {
        return createSocket(InetAddress.getByName(host), port);
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress localHost, int localPort) throws IOException {
        return createSocket(InetAddress.getByName(host), port, localHost, localPort);
    }

    @Override
    public Socket createSocket(InetAddress host, int port) throws IOException {
        return createSocket(host, port, new InetSocketAddress(0).getAddress(), 0);
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress localHost, int localPort) throws IOException {
        Socket socket = createSocket();
        socket.bind(new InetSocketAddress(localHost, localPort));
        socket.connect(new InetSocketAddress(host, port));
        return socket;
    }
}
