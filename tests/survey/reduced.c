/* A function for each compiler fault that the survey found on arm64. See docs/findings.md. */
int use(void *, void *);

/* GCC, with -fstack-protector-strong */
int frame_address(void)
{
    char text[16];
    return use(text, __builtin_frame_address(0));
}

#ifdef __clang__
/* With -fomit-frame-pointer */
int merged_store(long *from)
{
    long copy = *from + 4;
    return use(&copy, 0);
}

__attribute__((minsize)) int smallest(void)
{
    long words[4];
    return use(words, 0) + 1;
}
#endif
