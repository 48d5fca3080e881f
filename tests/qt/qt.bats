#!/usr/bin/env bats
# Qt Core, whole. `make test-qt` runs this.
# shellcheck disable=SC2154,SC2046

load ../support/common

@test "Qt Core is wrapped with no exclusion, and signals still connect" {
    cat >client.cpp <<'END'
#include <QtCore>
int main(int argc, char **argv) {
    QCoreApplication app(argc, argv);
    QTimer timer;
    int ticks = 0;
    if (!QObject::connect(&timer, &QTimer::timeout, [&] { if (++ticks == 3) app.quit(); }))
        return 1;
    timer.start(1);
    app.exec();
    printf("%d %s %s\n", ticks, qPrintable(QString::asprintf("%d %g", 1, 2.5).toUpper()),
           QJsonDocument::fromJson("{\"a\": [1, 2]}").toJson(QJsonDocument::Compact).constData());
}
END
    c++ -std=c++17 -fPIC $(pkg-config --cflags Qt6Core) -c client.cpp
    covers "$(cc -print-file-name=libQt6Core.so)" QtCore --pkg Qt6Core
    same_when_wrapped client.o -lQt6Core QtCore QtCore --pkg Qt6Core
    same "$(count QtCore::QString::asprintf) $(count QtCore::QCoreApplication::exec)" "1 1"
}
