/* For lapack.rules: LAPACK, as Fortran and C call it. These declarations are for wrappers alone. */
#include "linear_algebra.h"

/* The factorizations, solvers and drivers whose sizes are read. */
#define SIZED(name, skipped, sizes)                                                                \
    FORTRAN(name, skipped, sizes), WITH_LAYOUT(LAPACKE_##name, skipped, sizes)

void SDCZ(SIZED, getri, 0, N), SDCZ(SIZED, gehrd, 0, N), SDCZ(SIZED, potrf, 1, N),
    SDCZ(SIZED, potrf2, 1, N), SDCZ(SIZED, potri, 1, N), SDCZ(SIZED, pptrf, 1, N),
    SDCZ(SIZED, pstrf, 1, N), SDCZ(SIZED, sytrf, 1, N), CZ(SIZED, hetrf, 1, N),
    SDCZ(SIZED, sytri, 1, N), CZ(SIZED, hetri, 1, N), SD(SIZED, sytrd, 1, N),
    CZ(SIZED, hetrd, 1, N), SDCZ(SIZED, stedc, 1, N), SDCZ(SIZED, steqr, 1, N),
    SD(SIZED, stev, 1, N), SD(SIZED, stevd, 1, N), SD(SIZED, syev, 2, N), SD(SIZED, syevd, 2, N),
    CZ(SIZED, heev, 2, N), CZ(SIZED, heevd, 2, N), SDCZ(SIZED, geev, 2, N), SDCZ(SIZED, ggev, 2, N),
    SDCZ(SIZED, trtri, 2, N), SDCZ(SIZED, hseqr, 2, N), SD(SIZED, syevr, 3, N),
    SD(SIZED, syevx, 3, N), CZ(SIZED, heevr, 3, N), CZ(SIZED, heevx, 3, N), SD(SIZED, sygv, 3, N),
    SD(SIZED, sygvd, 3, N), CZ(SIZED, hegv, 3, N), CZ(SIZED, hegvd, 3, N), SDCZ(SIZED, gees, 3, N),
    SDCZ(SIZED, gges, 4, N), SD(SIZED, sygvx, 4, N), CZ(SIZED, hegvx, 4, N),
    SDCZ(SIZED, geevx, 4, N);
void SDCZ(SIZED, gesv, 0, N_NRHS), SDCZ(SIZED, gtsv, 0, N_NRHS), SDCZ(SIZED, ptsv, 0, N_NRHS),
    SDCZ(SIZED, getrs, 1, N_NRHS), SDCZ(SIZED, potrs, 1, N_NRHS), SDCZ(SIZED, posv, 1, N_NRHS),
    SDCZ(SIZED, sysv, 1, N_NRHS), CZ(SIZED, hesv, 1, N_NRHS), SDCZ(SIZED, sytrs, 1, N_NRHS),
    CZ(SIZED, hetrs, 1, N_NRHS), SDCZ(SIZED, ppsv, 1, N_NRHS), SDCZ(SIZED, pptrs, 1, N_NRHS),
    SDCZ(SIZED, gesvx, 2, N_NRHS), SDCZ(SIZED, posvx, 2, N_NRHS), SDCZ(SIZED, trtrs, 3, N_NRHS);
void SDCZ(SIZED, pbtrf, 1, N_KD), SDCZ(SIZED, pbsv, 1, N_KD);
void SDCZ(SIZED, gbsv, 0, N_KL_KU);
void SDCZ(SIZED, gbtrf, 0, M_N_KL_KU);
void SDCZ(SIZED, getrf, 0, M_N), SDCZ(SIZED, getrf2, 0, M_N), SDCZ(SIZED, geqrf, 0, M_N),
    SDCZ(SIZED, geqrfp, 0, M_N), SDCZ(SIZED, geqp3, 0, M_N), SDCZ(SIZED, gelqf, 0, M_N),
    SDCZ(SIZED, geqlf, 0, M_N), SDCZ(SIZED, gerqf, 0, M_N), SDCZ(SIZED, geqr, 0, M_N),
    SDCZ(SIZED, gelq, 0, M_N), SDCZ(SIZED, geqrt, 0, M_N), SDCZ(SIZED, gebrd, 0, M_N),
    SDCZ(SIZED, tzrzf, 0, M_N), SDCZ(SIZED, gesdd, 1, M_N), SDCZ(SIZED, gesvd, 2, M_N);
void SDCZ(SIZED, gelsd, 0, M_N_NRHS), SDCZ(SIZED, gelss, 0, M_N_NRHS),
    SDCZ(SIZED, gelsy, 0, M_N_NRHS), SDCZ(SIZED, gels, 1, M_N_NRHS),
    SDCZ(SIZED, getsls, 1, M_N_NRHS);
void SD(SIZED, orgqr, 0, M_N_K), CZ(SIZED, ungqr, 0, M_N_K), SD(SIZED, orglq, 0, M_N_K),
    CZ(SIZED, unglq, 0, M_N_K), SD(SIZED, ormqr, 2, M_N_K), CZ(SIZED, unmqr, 2, M_N_K),
    SD(SIZED, ormlq, 2, M_N_K), CZ(SIZED, unmlq, 2, M_N_K);

/* The rest of what lapack.h has. From C they show as the Fortran routine that does the work. */
#define ONE(name) FORTRAN(name, 0, NO_SIZES)
#define REAL(stem) SD(FORTRAN, stem, 0, NO_SIZES)
#define COMPLEX(stem) CZ(FORTRAN, stem, 0, NO_SIZES)
#define ALL(stem) REAL(stem), COMPLEX(stem)

void ALL(bbcsd), ALL(bdsqr), ALL(gbbrd), ALL(gbcon), ALL(gbequ), ALL(gbequb), ALL(gbrfs),
    ALL(gbrfsx), ALL(gbsvx), ALL(gbsvxx), ALL(gbtrs), ALL(gebak), ALL(gebal), ALL(gecon),
    ALL(geequ), ALL(geequb), ALL(geesx), ALL(gejsv), ALL(gelq2), ALL(gemlq), ALL(gemqr),
    ALL(gemqrt), ALL(geql2), ALL(geqpf), ALL(geqr2), ALL(geqrt2), ALL(geqrt3), ALL(gerfs),
    ALL(gerfsx), ALL(gerq2), ALL(gesvdq), ALL(gesvdx), ALL(gesvj), ALL(gesvxx), ALL(getf2),
    ALL(getsqrhrt), ALL(ggbak), ALL(ggbal), ALL(gges3), ALL(ggesx), ALL(ggev3), ALL(ggevx),
    ALL(ggglm), ALL(gghd3), ALL(gghrd), ALL(gglse), ALL(ggqrf), ALL(ggrqf), ALL(ggsvd), ALL(ggsvd3),
    ALL(ggsvp), ALL(ggsvp3), ALL(gtcon), ALL(gtrfs), ALL(gtsvx), ALL(gttrf), ALL(gttrs), ALL(hgeqz),
    ALL(hsein), ALL(lacn2), ALL(lacpy), ALL(lagge), ALL(lagsy), ALL(langb), ALL(lange), ALL(langt),
    ALL(lanhs), ALL(lansb), ALL(lansp), ALL(lansy), ALL(lantb), ALL(lantp), ALL(lantr), ALL(lapmr),
    ALL(lapmt), ALL(larf), ALL(larfb), ALL(larfg), ALL(larft), ALL(larfx), ALL(larnv), ALL(lascl),
    ALL(laset), ALL(lassq), ALL(laswp), ALL(latms), ALL(lauum), ALL(pbcon), ALL(pbequ), ALL(pbrfs),
    ALL(pbstf), ALL(pbsvx), ALL(pbtrs), ALL(pftrf), ALL(pftri), ALL(pftrs), ALL(pocon), ALL(poequ),
    ALL(poequb), ALL(porfs), ALL(porfsx), ALL(posvxx), ALL(potf2), ALL(ppcon), ALL(ppequ),
    ALL(pprfs), ALL(ppsvx), ALL(pptri), ALL(ptcon), ALL(pteqr), ALL(ptrfs), ALL(ptsvx), ALL(pttrf),
    ALL(pttrs), ALL(spcon), ALL(sprfs), ALL(spsv), ALL(spsvx), ALL(sptrf), ALL(sptri), ALL(sptrs),
    ALL(stegr), ALL(stein), ALL(stemr), ALL(sycon), ALL(sycon_3), ALL(syconv), ALL(syequb),
    ALL(syrfs), ALL(syrfsx), ALL(sysv_aa), ALL(sysv_aa_2stage), ALL(sysv_rk), ALL(sysv_rook),
    ALL(sysvx), ALL(sysvxx), ALL(syswapr), ALL(sytrf_aa), ALL(sytrf_aa_2stage), ALL(sytrf_rk),
    ALL(sytrf_rook), ALL(sytri2), ALL(sytri2x), ALL(sytri_3), ALL(sytrs2), ALL(sytrs_3),
    ALL(sytrs_aa), ALL(sytrs_aa_2stage), ALL(sytrs_rook), ALL(tbcon), ALL(tbrfs), ALL(tbtrs),
    ALL(tfsm), ALL(tftri), ALL(tfttp), ALL(tfttr), ALL(tgevc), ALL(tgexc), ALL(tgsen), ALL(tgsja),
    ALL(tgsna), ALL(tgsyl), ALL(tpcon), ALL(tplqt), ALL(tplqt2), ALL(tpmlqt), ALL(tpmqrt),
    ALL(tpqrt), ALL(tpqrt2), ALL(tprfb), ALL(tprfs), ALL(tptri), ALL(tptrs), ALL(tpttf), ALL(tpttr),
    ALL(trcon), ALL(trevc), ALL(trevc3), ALL(trexc), ALL(trrfs), ALL(trsen), ALL(trsna), ALL(trsyl),
    ALL(trsyl3), ALL(trttf), ALL(trttp);
void REAL(bdsdc), REAL(bdsvdx), REAL(disna), REAL(lamch), REAL(lanst), REAL(lapy2), REAL(lapy3),
    REAL(lartgp), REAL(lartgs), REAL(lasrt), REAL(opgtr), REAL(opmtr), REAL(orbdb), REAL(orcsd),
    REAL(orcsd2by1), REAL(orgbr), REAL(orghr), REAL(orgql), REAL(orgrq), REAL(orgtr),
    REAL(orgtsqr_row), REAL(ormbr), REAL(ormhr), REAL(ormql), REAL(ormrq), REAL(ormrz), REAL(ormtr),
    REAL(sbev), REAL(sbev_2stage), REAL(sbevd), REAL(sbevd_2stage), REAL(sbevx), REAL(sbevx_2stage),
    REAL(sbgst), REAL(sbgv), REAL(sbgvd), REAL(sbgvx), REAL(sbtrd), REAL(sfrk), REAL(spev),
    REAL(spevd), REAL(spevx), REAL(spgst), REAL(spgv), REAL(spgvd), REAL(spgvx), REAL(sptrd),
    REAL(stebz), REAL(sterf), REAL(stevr), REAL(stevx), REAL(syev_2stage), REAL(syevd_2stage),
    REAL(syevr_2stage), REAL(syevx_2stage), REAL(sygst), REAL(sygv_2stage), REAL(sytrd_2stage);
void COMPLEX(hbev), COMPLEX(hbev_2stage), COMPLEX(hbevd), COMPLEX(hbevd_2stage), COMPLEX(hbevx),
    COMPLEX(hbevx_2stage), COMPLEX(hbgst), COMPLEX(hbgv), COMPLEX(hbgvd), COMPLEX(hbgvx),
    COMPLEX(hbtrd), COMPLEX(hecon), COMPLEX(hecon_3), COMPLEX(heequb), COMPLEX(heev_2stage),
    COMPLEX(heevd_2stage), COMPLEX(heevr_2stage), COMPLEX(heevx_2stage), COMPLEX(hegst),
    COMPLEX(hegv_2stage), COMPLEX(herfs), COMPLEX(herfsx), COMPLEX(hesv_aa),
    COMPLEX(hesv_aa_2stage), COMPLEX(hesv_rk), COMPLEX(hesv_rook), COMPLEX(hesvx), COMPLEX(hesvxx),
    COMPLEX(heswapr), COMPLEX(hetrd_2stage), COMPLEX(hetrf_aa), COMPLEX(hetrf_aa_2stage),
    COMPLEX(hetrf_rk), COMPLEX(hetrf_rook), COMPLEX(hetri2), COMPLEX(hetri2x), COMPLEX(hetri_3),
    COMPLEX(hetrs2), COMPLEX(hetrs_3), COMPLEX(hetrs_aa), COMPLEX(hetrs_aa_2stage),
    COMPLEX(hetrs_rook), COMPLEX(hfrk), COMPLEX(hpcon), COMPLEX(hpev), COMPLEX(hpevd),
    COMPLEX(hpevx), COMPLEX(hpgst), COMPLEX(hpgv), COMPLEX(hpgvd), COMPLEX(hpgvx), COMPLEX(hprfs),
    COMPLEX(hpsv), COMPLEX(hpsvx), COMPLEX(hptrd), COMPLEX(hptrf), COMPLEX(hptri), COMPLEX(hptrs),
    COMPLEX(lacgv), COMPLEX(lacp2), COMPLEX(lacrm), COMPLEX(laghe), COMPLEX(lanhb), COMPLEX(lanhe),
    COMPLEX(lanhp), COMPLEX(lanht), COMPLEX(larcm), COMPLEX(syr), COMPLEX(unbdb), COMPLEX(uncsd),
    COMPLEX(uncsd2by1), COMPLEX(ungbr), COMPLEX(unghr), COMPLEX(ungql), COMPLEX(ungrq),
    COMPLEX(ungtr), COMPLEX(ungtsqr_row), COMPLEX(unmbr), COMPLEX(unmhr), COMPLEX(unmql),
    COMPLEX(unmrq), COMPLEX(unmrz), COMPLEX(unmtr), COMPLEX(upgtr), COMPLEX(upmtr);
void ONE(slag2d), ONE(dlag2s), ONE(dsgesv), ONE(dsposv), ONE(clag2z), ONE(zcgesv), ONE(zcposv),
    ONE(zlag2c);
