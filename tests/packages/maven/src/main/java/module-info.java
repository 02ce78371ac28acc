module user {
    requires io.kernwerk;
}
