#include <stdio.h>
int main(void){double x[]={1,2},m,s;model_predict(x,&m,&s);printf("%g %g\n",m,s);}
