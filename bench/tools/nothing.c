/* The quickest test there is, to show what it costs to run one. */
int main(void) {
    return 0;
}
