<%@ page session="false" import="java.util.*, java.util.concurrent.*" %>
<%! private final Map<Integer, List<String>> recent = new ConcurrentHashMap<>(); %>
<%
    Random random = ThreadLocalRandom.current();
    List<String> lines = new ArrayList<>();
    while (lines.size() < 20) {
        lines.add("product " + random.nextInt(1000));
    }
    Collections.sort(lines);
    recent.put(random.nextInt(5000), lines);
    request.setAttribute("lines", lines);
%>
<p>${lines.size()} lines: ${lines}</p>
