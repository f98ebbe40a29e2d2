import java.io.ByteArrayOutputStream;
import java.io.StringReader;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Random;
import javax.xml.parsers.SAXParserFactory;
import org.apache.fop.apps.FOUserAgent;
import org.apache.fop.apps.FopFactory;
import org.xml.sax.InputSource;

/** Apache FOP lays out reports of justified text, lists, footnotes and tables, as PDF. */
public final class Fop {
    private static final int REPORTS = 50;
    private static final int CHAPTERS = 4;
    /** What differs between two renderings of one document. */
    private static final String DATES_AND_ID = "\\(D:\\d{14}.*?\\)|<dc:date>(?s:.*?)</dc:date>"
        + "|<xmp:\\w+Date>.*?</|/ID \\[.*?]";
    private static final String START = "<root xmlns='http://www.w3.org/1999/XSL/Format'>"
        + "<layout-master-set><simple-page-master master-name='A4' page-width='210mm' "
        + "page-height='297mm' margin='2cm'><region-body margin-bottom='1cm'/>"
        + "<region-after extent='8mm'/></simple-page-master></layout-master-set>";

    private final Random random = new Random(1);

    private String words(int count) {
        StringBuilder text = new StringBuilder();
        while (count-- > 0) {
            text.append(Integer.toString(random.nextInt(1 << 5 * (1 + random.nextInt(6))), 36));
            text.append(' ');
        }
        return text.toString();
    }

    private String block(int words) {
        return "<block>" + words(words) + "</block>";
    }

    private void appendChapter(StringBuilder fo) {
        fo.append("<page-sequence master-reference='A4'><static-content "
            + "flow-name='xsl-region-after'><block text-align='center'><page-number/></block>"
            + "</static-content><flow flow-name='xsl-region-body' font-size='10pt'>");
        for (int paragraph = 0; paragraph < 8; paragraph++) {
            fo.append("<block text-align='justify' space-after='6pt'>" + words(60)
                + "<inline font-weight='bold'>" + words(5) + "</inline><footnote><inline>*</inline>"
                + "<footnote-body>" + block(12) + "</footnote-body></footnote>" + words(60)
                + "</block>");
        }
        fo.append("<list-block>");
        for (int item = 1; item <= 10; item++) {
            fo.append("<list-item><list-item-label end-indent='label-end()'><block>" + item
                + "</block></list-item-label><list-item-body start-indent='body-start()'>"
                + block(20) + "</list-item-body></list-item>");
        }
        fo.append("</list-block><table table-layout='fixed' width='100%'><table-body>");
        for (int row = 0; row < 25; row++) {
            fo.append("<table-row>");
            for (int column = 0; column < 4; column++) {
                fo.append("<table-cell border='0.5pt solid' padding='2pt'>"
                    + block(1 + random.nextInt(8)) + "</table-cell>");
            }
            fo.append("</table-row>");
        }
        fo.append("</table-body></table></flow></page-sequence>");
    }

    private InputSource report() {
        StringBuilder fo = new StringBuilder(START);
        for (int chapter = 0; chapter < CHAPTERS; chapter++) {
            appendChapter(fo);
        }
        return new InputSource(new StringReader(fo + "</root>"));
    }

    public static void main(String[] args) throws Exception {
        FopFactory factory = FopFactory.newInstance(URI.create("file:/"));
        SAXParserFactory parsers = SAXParserFactory.newDefaultNSInstance();
        Fop reports = new Fop();
        long pages = 0;
        long checksum = 0;
        for (long left = Workload.scaled(args, REPORTS); left > 0; left--) {
            FOUserAgent agent = factory.newFOUserAgent();
            agent.getEventBroadcaster().addEventListener(event -> {}); // or it logs each page
            ByteArrayOutputStream pdf = new ByteArrayOutputStream();
            var job = agent.newFop("application/pdf", pdf);
            parsers.newSAXParser().parse(reports.report(), job.getDefaultHandler());
            pages += job.getResults().getPageCount();
            checksum = checksum * 31
                + pdf.toString(StandardCharsets.ISO_8859_1).replaceAll(DATES_AND_ID, "").hashCode();
        }
        System.out.printf("%d pages, checksum %x%n", pages, checksum);
    }
}
